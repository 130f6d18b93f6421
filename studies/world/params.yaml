# The rendered world with longer runs than the demo, and the full grid of objects x views.
study: world
title: rendered world
root: ../..
seeds: [0, 1, 2, 3]
intervals: summed  # as committed before these runs

packs:
  toy: {source: world, domain: toy, size: 32, objects: 24, val_objects: 3, test_objects: 3, views: 36}
  web: {source: world, domain: web, size: 32, objects: 500, val_objects: 50, test_objects: 100}
  # Twice the largest budget, so that each seed draws other objects. Twenty test objects a class steady the curves.
  toy-grid: {source: world, domain: toy, size: 32, objects: 512, budget: 512, val_objects: 0, test_objects: 20, views: 12}

recipes:
  small: {width: 16, stem: 3x3-stride-2, batch: 64, learning_rate: 0.005, warmup: 0.05, threads: 1}
  main: {from: small, steps: 600, batch: 128, points: 300}
  ce: {from: small, steps: 800, batch: 128, evaluations: 10, points: 300}
  supcon: {from: ce, batch: 64, learning_rate: 0.003, temperature: 0.1, probe_steps: 400, probe_learning_rate: 1.0}
  views: {from: small, steps: 400, augmentation: lab, points: 0}
  views-supcon: {from: views, batch: 32, learning_rate: 0.003, temperature: 0.1, probe_steps: 200, probe_learning_rate: 1.0}
  muon: {from: small, optimizer: muon, learning_rate: 0.05, head_learning_rate: 0.003}
  scarce: {from: muon, steps: 300, batch: 128, points: 0}  # as many images as in photos
  contrast: {from: muon, steps: 800, augmentation: supcon, temperature: 0.2, probe_steps: 200, probe_learning_rate: 1.0,
             points: 300}
  search: {grid: {learning_rate: [0.0025, 0.005, 0.01, 0.02]}, shared: true}
  ce-rates: {grid: {learning_rate: [0.003, 0.01, 0.03]}}
  supcon-rates: {grid: {learning_rate: [0.001, 0.003, 0.01]}}

settings:
  toy: {recipe: {from: main}, domains: [toy], search: {from: search}}
  web: {recipe: {from: main}, domains: [web], search: {from: search}}
  joint: {recipe: {from: main}, search: {from: search}}
  aligned: {recipe: {from: main}, alignment: global, search: {from: search}}
  class-aligned: {recipe: {from: main}, alignment: class, search: {from: search}}
  diverged: {recipe: {from: main}, alignment: diverged, search: {from: search}}
  class-diverged: {recipe: {from: main}, labels: different, search: {from: search}}
  scrambled: {recipe: {from: main}, labels: scrambled, search: {from: search}}
  scrambled-aligned: {recipe: {from: main}, labels: scrambled, alignment: global, search: {from: search}}
  scrambled-class-aligned: {recipe: {from: main}, labels: scrambled, alignment: class, search: {from: search}}
  two-heads: {recipe: {from: main}, labels: two-heads, search: {from: search}}
  two-heads-aligned: {recipe: {from: main}, labels: two-heads, alignment: global, search: {from: search}}
  # Global alignment by the lab's joint MMD, beside `aligned`, which follows the paper's formula.
  aligned-joint-mmd: {recipe: {from: main}, alignment: global, mmd: joint, search: {from: search}}
  # ToddlerNet as published: its augmentations, and its random split of toy frames.
  published-ce-toy: {recipe: {from: ce, augmentation: none}, domains: [toy], split: frame, test_share: 0.1}
  published-ce-web: {recipe: {from: ce, augmentation: crop-flip}, domains: [web]}
  published-supcon-toy: {recipe: {from: supcon, augmentation: crop}, objective: supcon, domains: [toy], split: frame, test_share: 0.1}
  published-supcon-web: {recipe: {from: supcon, augmentation: supcon}, objective: supcon, domains: [web]}
  # The two objectives at equal augmentation and equal images through the encoder, tested on unseen objects.
  ce-toy: {recipe: {from: ce, augmentation: supcon}, domains: [toy], search: {from: ce-rates}}
  ce-web: {recipe: {from: ce, augmentation: supcon}, domains: [web], search: {from: ce-rates}}
  supcon-toy: {recipe: {from: supcon, augmentation: supcon}, objective: supcon, domains: [toy], search: {from: supcon-rates}}
  supcon-web: {recipe: {from: supcon, augmentation: supcon}, objective: supcon, domains: [web], search: {from: supcon-rates}}
  # The published cross-entropy training, with equal shares of the toy images held out in different units.
  leakage-object: {recipe: {from: ce, augmentation: none}, domains: [toy], split: object}
  leakage-clip: {recipe: {from: ce, augmentation: none}, domains: [toy], split: clip}
  leakage-frame: {recipe: {from: ce, augmentation: none}, domains: [toy], split: frame}
  # Objects x views per object, at three budgets of images per class.
  views-ce-1x16: {recipe: {from: views}, domains: [toy], toy_pack: toy-grid, objects: 1, views: 16}
  views-ce-4x4: {recipe: {from: views}, domains: [toy], toy_pack: toy-grid, objects: 4, views: 4}
  views-ce-16x1: {recipe: {from: views}, domains: [toy], toy_pack: toy-grid, objects: 16, views: 1}
  views-ce-1x64: {recipe: {from: views}, domains: [toy], toy_pack: toy-grid, objects: 1, views: 64}
  views-ce-4x16: {recipe: {from: views}, domains: [toy], toy_pack: toy-grid, objects: 4, views: 16}
  views-ce-16x4: {recipe: {from: views}, domains: [toy], toy_pack: toy-grid, objects: 16, views: 4}
  views-ce-64x1: {recipe: {from: views}, domains: [toy], toy_pack: toy-grid, objects: 64, views: 1}
  views-ce-1x256: {recipe: {from: views}, domains: [toy], toy_pack: toy-grid, objects: 1, views: 256}
  views-ce-4x64: {recipe: {from: views}, domains: [toy], toy_pack: toy-grid, objects: 4, views: 64}
  views-ce-16x16: {recipe: {from: views}, domains: [toy], toy_pack: toy-grid, objects: 16, views: 16}
  views-ce-64x4: {recipe: {from: views}, domains: [toy], toy_pack: toy-grid, objects: 64, views: 4}
  views-ce-256x1: {recipe: {from: views}, domains: [toy], toy_pack: toy-grid, objects: 256, views: 1}
  views-supcon-1x16: {recipe: {from: views-supcon}, objective: supcon, domains: [toy], toy_pack: toy-grid, objects: 1, views: 16}
  views-supcon-4x4: {recipe: {from: views-supcon}, objective: supcon, domains: [toy], toy_pack: toy-grid, objects: 4, views: 4}
  views-supcon-16x1: {recipe: {from: views-supcon}, objective: supcon, domains: [toy], toy_pack: toy-grid, objects: 16, views: 1}
  views-supcon-1x64: {recipe: {from: views-supcon}, objective: supcon, domains: [toy], toy_pack: toy-grid, objects: 1, views: 64}
  views-supcon-4x16: {recipe: {from: views-supcon}, objective: supcon, domains: [toy], toy_pack: toy-grid, objects: 4, views: 16}
  views-supcon-16x4: {recipe: {from: views-supcon}, objective: supcon, domains: [toy], toy_pack: toy-grid, objects: 16, views: 4}
  views-supcon-64x1: {recipe: {from: views-supcon}, objective: supcon, domains: [toy], toy_pack: toy-grid, objects: 64, views: 1}
  views-supcon-1x256: {recipe: {from: views-supcon}, objective: supcon, domains: [toy], toy_pack: toy-grid, objects: 1, views: 256}
  views-supcon-4x64: {recipe: {from: views-supcon}, objective: supcon, domains: [toy], toy_pack: toy-grid, objects: 4, views: 64}
  views-supcon-16x16: {recipe: {from: views-supcon}, objective: supcon, domains: [toy], toy_pack: toy-grid, objects: 16, views: 16}
  views-supcon-64x4: {recipe: {from: views-supcon}, objective: supcon, domains: [toy], toy_pack: toy-grid, objects: 64, views: 4}
  views-supcon-256x1: {recipe: {from: views-supcon}, objective: supcon, domains: [toy], toy_pack: toy-grid, objects: 256, views: 1}

tables:
  experiment1: [toy, web, joint, aligned, class-aligned, diverged, class-diverged]
  experiment2: [scrambled, scrambled-aligned, scrambled-class-aligned]
  experiment3: [two-heads, two-heads-aligned]
  mmd: [joint, aligned, aligned-joint-mmd]
  toddlernet: [published-ce-toy, published-ce-web, published-supcon-toy, published-supcon-web]
  objectives: [ce-toy, ce-web, supcon-toy, supcon-web]
  leakage: [leakage-object, leakage-clip, leakage-frame]
  views: [views-ce-1x16, views-ce-4x4, views-ce-16x1, views-ce-1x64, views-ce-4x16, views-ce-16x4, views-ce-64x1,
          views-ce-1x256, views-ce-4x64, views-ce-16x16, views-ce-64x4, views-ce-256x1, views-supcon-1x16,
          views-supcon-4x4, views-supcon-16x1, views-supcon-1x64, views-supcon-4x16, views-supcon-16x4,
          views-supcon-64x1, views-supcon-1x256, views-supcon-4x64, views-supcon-16x16, views-supcon-64x4,
          views-supcon-256x1]

measured: [toy, web, joint, aligned, class-aligned, diverged, class-diverged,
           scrambled, scrambled-aligned, scrambled-class-aligned, two-heads, two-heads-aligned, aligned-joint-mmd]
measure:
  neighbours: 200
  epochs: 200  # as UMAP takes at the paper's scale
  seeds: [0, 1, 2]
  audited: [toy, web, joint, aligned, class-aligned, diverged, class-diverged]
probed: [published-ce-toy, published-ce-web, published-supcon-toy, published-supcon-web,
         ce-toy, ce-web, supcon-toy, supcon-web]
probe: {tsne_points: 1000}

# Our own two experiments. They run only when named, as by --table labels.
optional:
  seeds: [0, 1, 2, 3, 4]
  settings:
    labels-0: {recipe: {from: scarce}, labelled: 0}
    labels-0-global: {recipe: {from: scarce}, labelled: 0, alignment: global}
    labels-1: {recipe: {from: scarce}, labelled: 1}
    labels-1-global: {recipe: {from: scarce}, labelled: 1, alignment: global}
    labels-1-class: {recipe: {from: scarce, alignment_weight: 0.4}, labelled: 1, alignment: class}
    labels-4: {recipe: {from: scarce}, labelled: 4}
    labels-4-global: {recipe: {from: scarce}, labelled: 4, alignment: global}
    labels-4-class: {recipe: {from: scarce, alignment_weight: 0.4}, labelled: 4, alignment: class}
    labels-16: {recipe: {from: scarce}, labelled: 16}
    labels-16-global: {recipe: {from: scarce}, labelled: 16, alignment: global}
    labels-16-class: {recipe: {from: scarce, alignment_weight: 0.4}, labelled: 16, alignment: class}
    labels-64: {recipe: {from: scarce}, labelled: 64}
    labels-64-global: {recipe: {from: scarce}, labelled: 64, alignment: global}
    labels-64-class: {recipe: {from: scarce, alignment_weight: 0.4}, labelled: 64, alignment: class}
    labels-all: {recipe: {from: scarce}}
    labels-all-global: {recipe: {from: scarce}, alignment: global}
    labels-all-class: {recipe: {from: scarce}, alignment: class}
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
  measure: {neighbours: 200, epochs: 200, seeds: [0]}
  probe: {tsne_points: 0}
