# Toybox against IN-12 at the main paper's scale, and ToddlerNet's two Toybox cells. See docs/cluster.md.
study: toybox
title: Toybox and IN-12
root: ../..
seeds: [0]
intervals: crossed

packs:
  toy: {source: toybox, size: 224}
  web: {source: in12, size: 224}
  toy-1fps: {source: toybox, sampling: 1fps, size: 224}

recipes:
  main:
    width: 64
    stem: 7x7-pool
    steps: 50000  # 100 epochs of 500
    batch: 128
    warmup: 0.02
    toy_images: 1000
    points: 1500
    normalisation:
      toy: [[0.5199, 0.4374, 0.3499], [0.1775, 0.1894, 0.1623]]
      web: [[0.4980, 0.4845, 0.4541], [0.2756, 0.2738, 0.2928]]
  search:
    grid:
      learning_rate: [0.1, 0.05, 0.02, 0.01, 0.005, 0.002]
      weight_decay: [1.0e-5, 1.0e-6, 1.0e-7]
  # The paper searches for Experiment 1 alone. The later settings take the choice made for `joint`.
  shared: {from: search, shared: true}
  # 20 epochs. The values that ToddlerNet omits are those of SupCon's reference code.
  ce: {steps: 5500, batch: 256, optimizer: sgd, learning_rate: 0.2, weight_decay: 1.0e-4, warmup: 0, decay: steps, evaluations: 20}
  supcon: {from: ce, learning_rate: 0.05, temperature: 0.07, probe_steps: 5500, probe_learning_rate: 0.1}
  # As many images pass through the encoder as in `main`. The rates are those of `supcon`, and have not been tried.
  contrast: {from: main, steps: 25000, optimizer: sgd, learning_rate: 0.05, weight_decay: 1.0e-4, augmentation: supcon,
             temperature: 0.2, probe_steps: 5500, probe_learning_rate: 0.1}

settings:
  toy: {recipe: {from: main, toy_images: 5000}, domains: [toy], search: {from: search}}
  web: {recipe: {from: main}, domains: [web], search: {from: search}}
  joint: {recipe: {from: main}, search: {from: search}}
  aligned: {recipe: {from: main}, alignment: global, search: {from: search}}
  class-aligned: {recipe: {from: main}, alignment: class, search: {from: search}}
  diverged: {recipe: {from: main}, alignment: diverged, search: {from: search}}
  class-diverged: {recipe: {from: main}, labels: different, search: {from: search}}
  scrambled: {recipe: {from: main}, labels: scrambled, search: {from: shared}}
  scrambled-aligned: {recipe: {from: main}, labels: scrambled, alignment: global, search: {from: shared}}
  scrambled-class-aligned: {recipe: {from: main}, labels: scrambled, alignment: class, search: {from: shared}}
  two-heads: {recipe: {from: main}, labels: two-heads, search: {from: shared}}
  two-heads-aligned: {recipe: {from: main}, labels: two-heads, alignment: global, search: {from: shared}}
  published-ce-toy: {recipe: {from: ce, augmentation: none}, domains: [toy], toy_pack: toy-1fps, split: frame, test_share: 0.1}
  published-supcon-toy: {recipe: {from: supcon, augmentation: crop}, objective: supcon, domains: [toy], toy_pack: toy-1fps, split: frame, test_share: 0.1}

tables:
  experiment1: [toy, web, joint, aligned, class-aligned, diverged, class-diverged]
  experiment2: [scrambled, scrambled-aligned, scrambled-class-aligned]
  experiment3: [two-heads, two-heads-aligned]
  toddlernet: [published-ce-toy, published-supcon-toy]

measured: [toy, web, joint, aligned, class-aligned, diverged, class-diverged,
           scrambled, scrambled-aligned, scrambled-class-aligned, two-heads, two-heads-aligned]
measure: {neighbours: 200, min_dist: 0.1, seeds: [0, 1, 2]}
probed: [published-ce-toy, published-supcon-toy]
probe: {tsne_points: 3000}

# Our own two experiments. They run only when named, as by --table labels.
optional:
  settings:
    labels-0: {recipe: {from: main}, labelled: 0, search: {from: shared}}
    labels-0-global: {recipe: {from: main}, labelled: 0, alignment: global, search: {from: shared}}
    labels-1: {recipe: {from: main}, labelled: 1, search: {from: shared}}
    labels-1-global: {recipe: {from: main}, labelled: 1, alignment: global, search: {from: shared}}
    labels-1-class: {recipe: {from: main, alignment_weight: 0.4}, labelled: 1, alignment: class, search: {from: shared}}
    labels-4: {recipe: {from: main}, labelled: 4, search: {from: shared}}
    labels-4-global: {recipe: {from: main}, labelled: 4, alignment: global, search: {from: shared}}
    labels-4-class: {recipe: {from: main, alignment_weight: 0.4}, labelled: 4, alignment: class, search: {from: shared}}
    labels-16: {recipe: {from: main}, labelled: 16, search: {from: shared}}
    labels-16-global: {recipe: {from: main}, labelled: 16, alignment: global, search: {from: shared}}
    labels-16-class: {recipe: {from: main, alignment_weight: 0.4}, labelled: 16, alignment: class, search: {from: shared}}
    labels-64: {recipe: {from: main}, labelled: 64, search: {from: shared}}
    labels-64-global: {recipe: {from: main}, labelled: 64, alignment: global, search: {from: shared}}
    labels-64-class: {recipe: {from: main, alignment_weight: 0.4}, labelled: 64, alignment: class, search: {from: shared}}
    labels-all: {recipe: {from: main}, search: {from: shared}}
    labels-all-global: {recipe: {from: main}, alignment: global, search: {from: shared}}
    labels-all-class: {recipe: {from: main}, alignment: class, search: {from: shared}}
    untrained: {recipe: {from: contrast, steps: 0}, objective: supcon}
    same-image: {recipe: {from: contrast}, objective: supcon, positives: image}
    same-object: {recipe: {from: contrast}, objective: supcon, positives: object}
    same-class: {recipe: {from: contrast}, objective: supcon, positives: class}
  tables:
    labels: [labels-0, labels-0-global, labels-1, labels-1-global, labels-1-class,
             labels-4, labels-4-global, labels-4-class, labels-16, labels-16-global, labels-16-class,
             labels-64, labels-64-global, labels-64-class, labels-all, labels-all-global, labels-all-class]
    selfsupervised: [untrained, same-image, same-object, same-class]
  measured: [untrained, same-image, same-object, same-class]
  probed: [untrained, same-image, same-object, same-class]

slurm: {gpus-per-node: 1, cpus-per-task: 8, mem: 32G, time: 1440, pack: {cpus-per-task: 16, time: 720}}
