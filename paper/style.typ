#let accent = rgb("#0B4F79")
#show heading: set text(fill: accent)
#show heading: set block(above: 1.5em, below: 0.8em)
#show link: set text(fill: accent)
#show raw: set text(size: 0.95em)
#set list(spacing: 0.9em)
#show figure: set block(breakable: true)
#show figure: it => block(above: 1.6em, below: 1.6em, it)
#show figure.caption: it => block(width: 100%, sticky: true, breakable: false, align(left, text(9pt, it)))
#set table(inset: (x: 4pt, y: 3pt), stroke: (_, y) => (bottom: if y == 0 { 0.5pt } else { 0.3pt + luma(215) }))
#show table: set text(8.5pt, hyphenate: false)
#show table: set par(justify: false, leading: 0.45em)

#let claim(body) = block(
  width: 100%, breakable: false, fill: rgb("#F4F7F9"), stroke: (left: 1.5pt + accent), inset: (x: 8pt, y: 7pt),
  { set list(spacing: 0.65em); set par(justify: false); text(9.5pt, body) },
)

// groups: (heading, column labels, whether they hold numbers); panels: (heading, rows of strings).
#let results(groups, panels) = {
  let wraps = groups.all(group => not group.at(2))
  let gap = if wraps { 10pt } else { 1fr }
  let gaps(parts, filler) = parts.intersperse(filler).flatten()
  let sizes = groups.map(group => group.at(1).len())
  let columns = if groups == () { (1fr,) } else { gaps(sizes.map(size => (auto,) * size), gap) }
  let body = panels.map(panel => panel.at(1)).sum(default: ())
  if wraps and body != () {  // the column with the longest text takes what the others leave
    let longest = range(sizes.sum()).map(i => calc.max(..body.map(cells => cells.at(i).len())))
    let places = range(columns.len()).filter(i => columns.at(i) == auto)
    columns.at(places.at(longest.position(length => length == calc.max(..longest)))) = 1fr
  }
  let crowded = body.any(cells => cells.filter(cell => cell.ends-with("]")).len() > 3 and cells.len() > 9)
  let sides = gaps(groups.map(group => (if group.at(2) { right } else { left },) * group.at(1).len()), left)
  let value(cell) = {
    show regex("^● .*"): set text(fill: rgb("#006B4E"), weight: "bold")
    show regex("^× .*"): set text(fill: rgb("#A84A00"), weight: "bold")
    show regex("^not tested$"): set text(fill: luma(120))
    set par(leading: if crowded { 0.35em } else { 0.45em })
    let spread = cell.match(regex(" (\\[.*\\]|± .*)$"))
    if spread == none { cell } else {
      cell.slice(0, spread.start) + if crowded { linebreak() } else { " " }
      text(6.3pt, fill: luma(90), spread.captures.at(0))
    }
  }
  let row(cells) = gaps(sizes.enumerate().map(((i, size)) => {
    cells.slice(sizes.slice(0, i).sum(default: 0), count: size).map(value)
  }), [])
  let top = gaps(groups.map(((name, labels, _)) => table.cell(
    colspan: labels.len(), align: center, stroke: if name != "" { (bottom: 0.3pt) }, strong(name),
  )), [])
  let grouped = groups.any(group => group.at(0) != "")
  let labels = gaps(groups.map(((name, labels, _)) => labels.map(if name == "" { strong } else { emph })), [])
  let panel(heading) = table.cell(colspan: columns.len(), align: left, fill: luma(243), inset: (x: 2pt, y: 4pt), text(7.3pt, heading))
  let rows = panels.map(panel => panel.at(1).len()).sum()
  block(breakable: rows > 24, table(
    columns: columns, align: if sides == () { left } else { sides }, stroke: none,
    inset: (x, _) => (left: if x > 0 and columns.slice(x - 1, x + 1) == (auto, auto) { 6pt } else { 2pt }, right: 2pt, y: 2.8pt),
    table.header(table.hline(stroke: 0.8pt), ..if grouped { top }, ..labels, table.hline(stroke: 0.4pt)),
    ..panels.map(((heading, rows)) => (
      if heading == "" { () } else if rows == () { panel(heading) } else { table.header(level: 2, panel(heading)) },
      rows.map(row),
    )).flatten(),
    table.hline(stroke: 0.8pt),
  ))
}
