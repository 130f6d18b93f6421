# The stages of a study. Each one asks toyshift whether its work is current, so its outputs persist: DVC never deletes
# finished work, and a stage that DVC runs for nothing ends at once. docs/studies.md says what is current.
stages:
  pack:
    foreach: ${packs}
    do:
      cmd: toyshift stage pack ${key}
      params:
        - packs.${key}
      deps:
        - ${root}/src/toyshift/revisions/pack-${item.source}
        - ${root}/data/synsets.csv
        - ${root}/data/toybox_objects.csv
      outs:
        - artifacts/packs/${key}: {persist: true}
        - ${root}/results/${study}/packs/${key}.json: {persist: true, cache: false}

  train:
    matrix:
      setting: ${settings}
      seed: ${seeds}
    cmd: toyshift stage train ${item.setting} ${item.seed}
    params:
      - settings.${item.setting}
      - recipes
    deps:
      - ${root}/src/toyshift/revisions/train
      - artifacts/packs
    outs:
      - artifacts/runs/${key}: {persist: true}
      - ${root}/results/${study}/runs/${key}: {persist: true, cache: false}

  measure:
    matrix:
      setting: ${measured}
      seed: ${seeds}
    cmd: toyshift stage measure ${item.setting} ${item.seed}
    params:
      - measure
    deps:
      - ${root}/src/toyshift/revisions/measure
      - artifacts/runs/${key}
    outs:
      - artifacts/measures/${key}: {persist: true}
      - ${root}/results/${study}/measures/${key}: {persist: true, cache: false}

  probe:
    matrix:
      setting: ${probed}
      seed: ${seeds}
    cmd: toyshift stage probe ${item.setting} ${item.seed}
    params:
      - probe
    deps:
      - ${root}/src/toyshift/revisions/measure
      - artifacts/runs/${key}
    outs:
      - artifacts/probes/${key}: {persist: true}
      - ${root}/results/${study}/probes/${key}: {persist: true, cache: false}

  summary:
    cmd: toyshift stage summary
    params:
      - seeds
      - settings
    deps:
      - ${root}/results/${study}
    metrics:
      - summary/metrics.json: {cache: false}
    plots:
      - summary/accuracy.csv: {cache: false, template: bar_horizontal, x: accuracy, y: test}
      - summary/loss: {cache: false, x: step, y: loss}

  analysis:
    foreach: ${analyses}
    do:
      cmd: python analysis/_execute.py ${key}
      deps:
        - analysis/${key}.py
        - analysis/_execute.py
        - analysis/_notebook.py
        - analysis/_figures.py
        - src/toyshift/report
        - src/toyshift/store
        - src/toyshift/revisions
        - ${item}
        - data/published
        - data/synsets.csv
        - results/photos
        - results/world
        - results/cifar10
        - results/cifar10-budget
        - results/photos-2
        - results/world-2
        - results/toybox
        - studies/photos/params.yaml
        - studies/world/params.yaml
        - studies/cifar10/params.yaml
        - studies/cifar10-budget/params.yaml
        - studies/photos-2/params.yaml
        - studies/world-2/params.yaml
        - studies/toybox/params.yaml
      outs:
        - paper/generated/${key}:
            cache: false
