project:
  output-dir: _output
  render: [paper.qmd]

metadata-files:
  - generated/design/values.yml
  - generated/claims/values.yml
  - generated/leakage/values.yml
  - generated/toddlernet/values.yml

bibliography: references.bib
citeproc: true
link-citations: true
number-sections: true
cap-location: top
filters: [layout.lua]

format:
  html:
    embed-resources: true
    html-math-method: mathml
    minimal: true
    theme: none
    css: style.css
    toc: true
    toc-depth: 1
  typst:
    papersize: a4
    margin: {x: 2.2cm, y: 2.3cm}
    mainfont: Libertinus Serif  # comes with Typst
    fontsize: 10.5pt
    include-before-body: style.typ
