# One pipeline for every study: each folder of studies/ links to this file and brings its own params.yaml.
# A stage depends on its own subpackage and its own parameters, so a caption or a metric never retrains.
# Each folder also links to src, since DVC applies .dvcignore only inside a project and would otherwise hash bytecode.
stages:
  pack:
    foreach: ${packs}
    do:
      cmd: toyshift stage pack ${key}
      params:
        - packs.${key}
      deps:
        - src/toyshift/data
        - ${root}/data/synsets.csv
        - ${root}/data/toybox_objects.csv
      outs:
        - artifacts/packs/${key}

  train:
    matrix:
      setting: ${settings}
      seed: ${seeds}
    cmd: toyshift stage train ${item.setting} ${item.seed}
    params:
      - settings.${item.setting}
    deps:
      - src/toyshift/learn
      - artifacts/packs
    outs:
      - artifacts/runs/${key}
      - ${root}/results/${study}/runs/${key}:
          cache: false

  measure:
    matrix:
      setting: ${measured}
      seed: ${seeds}
    cmd: toyshift stage measure ${item.setting} ${item.seed}
    params:
      - measure
    deps:
      - src/toyshift/measure
      - artifacts/runs/${key}
    outs:
      - ${root}/results/${study}/measures/${key}:
          cache: false

  probe:
    matrix:
      setting: ${probed}
      seed: ${seeds}
    cmd: toyshift stage probe ${item.setting} ${item.seed}
    params:
      - probe
    deps:
      - src/toyshift/measure
      - artifacts/runs/${key}
    outs:
      - ${root}/results/${study}/probes/${key}:
          cache: false

  analysis:
    foreach: ${analyses}
    do:
      cmd: toyshift stage analysis ${item}
      deps:
        - analysis/${item}.py
        - analysis/_paper.py
        - analysis/_typeset.py
        - src/toyshift/report
        - src/toyshift/study/notebook.py
        - src/toyshift/data/world
        - data
        - results
        - params.yaml
        - studies/photos/params.yaml
        - studies/world/params.yaml
        - studies/cifar10/params.yaml
        - studies/cifar10-short/params.yaml
        - studies/toybox/params.yaml
      outs:
        - paper/generated/${item}:
            cache: false
