-- A `claim` div is set apart, by `claim` of style.typ.
-- A div with `optional="FILE"` shows that Markdown file if it exists. The `include` shortcode would fail without it.
function Div(div)
  if div.classes:includes("claim") and quarto.doc.is_format("typst") then
    return {pandoc.RawBlock("typst", "#claim["), div, pandoc.RawBlock("typst", "]")}
  end
  if not div.attributes.optional then return nil end
  local file = io.open(quarto.project.directory .. "/" .. div.attributes.optional)
  if not file then return {} end
  local text = file:read("a")
  file:close()
  return pandoc.read(text).blocks
end
