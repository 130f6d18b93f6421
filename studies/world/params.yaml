# The rendered world with longer runs than the demo, and the full grid of objects x views.
study: world
title: rendered world
root: ../..
seeds: [0, 1, 2, 3]

packs:
  toy: {source: world, domain: toy, size: 32, objects: 24, val_objects: 3, test_objects: 3, views: 36}
  web: {source: world, domain: web, size: 32, objects: 500, val_objects: 50, test_objects: 100}
  # Twice the largest budget, so that each seed draws other objects. Twenty test objects a class steady the curves.
  toy-grid: {source: world, domain: toy, size: 32, objects: 512, budget: 512, val_objects: 0, test_objects: 20, views: 12}

recipes:
  small: &small {width: 16, stem: 3x3-stride-2, batch: 64, learning_rate: 0.005, warmup: 0.05, threads: 1}
  main: &main {<<: *small, steps: 600, batch: 128, points: 300}
  ce: &ce {<<: *small, steps: 800, batch: 128, evaluations: 10, points: 300}
  supcon: &supcon {<<: *ce, batch: 64, learning_rate: 0.003, temperature: 0.1, probe_steps: 400, probe_learning_rate: 1.0}
  views: &views {<<: *small, steps: 400, augmentation: lab, points: 0}
  ce-toys: &ce-toys {recipe: *views, domains: [toy], toy_pack: toy-grid}
  supcon-toys: &supcon-toys
    <<: *ce-toys
    objective: supcon
    recipe: {<<: *views, batch: 32, learning_rate: 0.003, temperature: 0.1, probe_steps: 200, probe_learning_rate: 1.0}
  search: &search {grid: {learning_rate: [0.0025, 0.005, 0.01, 0.02]}, shared: true}
  ce-rates: &ce-rates {grid: {learning_rate: [0.003, 0.01, 0.03]}}
  supcon-rates: &supcon-rates {grid: {learning_rate: [0.001, 0.003, 0.01]}}

settings:
  toy: {recipe: *main, domains: [toy], search: *search}
  web: {recipe: *main, domains: [web], search: *search}
  joint: {recipe: *main, search: *search}
  aligned: {recipe: *main, alignment: global, search: *search}
  class-aligned: {recipe: *main, alignment: class, search: *search}
  diverged: {recipe: *main, alignment: diverged, search: *search}
  class-diverged: {recipe: *main, labels: different, search: *search}
  scrambled: {recipe: *main, labels: scrambled, search: *search}
  scrambled-aligned: {recipe: *main, labels: scrambled, alignment: global, search: *search}
  scrambled-class-aligned: {recipe: *main, labels: scrambled, alignment: class, search: *search}
  two-heads: {recipe: *main, labels: two-heads, search: *search}
  two-heads-aligned: {recipe: *main, labels: two-heads, alignment: global, search: *search}
  # Global alignment by the lab's joint MMD, beside `aligned`, which follows the paper's formula.
  aligned-joint-mmd: {recipe: *main, alignment: global, mmd: joint, search: *search}
  # ToddlerNet as published: its augmentations, and its random split of toy frames.
  published-ce-toy: {recipe: {<<: *ce, augmentation: none}, domains: [toy], split: frame, test_share: 0.1}
  published-ce-web: {recipe: {<<: *ce, augmentation: crop-flip}, domains: [web]}
  published-supcon-toy: {recipe: {<<: *supcon, augmentation: crop}, objective: supcon, domains: [toy], split: frame, test_share: 0.1}
  published-supcon-web: {recipe: {<<: *supcon, augmentation: supcon}, objective: supcon, domains: [web]}
  # The two objectives at equal augmentation and equal images through the encoder, tested on unseen objects.
  ce-toy: {recipe: {<<: *ce, augmentation: supcon}, domains: [toy], search: *ce-rates}
  ce-web: {recipe: {<<: *ce, augmentation: supcon}, domains: [web], search: *ce-rates}
  supcon-toy: {recipe: {<<: *supcon, augmentation: supcon}, objective: supcon, domains: [toy], search: *supcon-rates}
  supcon-web: {recipe: {<<: *supcon, augmentation: supcon}, objective: supcon, domains: [web], search: *supcon-rates}
  # The published cross-entropy training, with equal shares of the toy images held out in different units.
  leakage-object: {recipe: {<<: *ce, augmentation: none}, domains: [toy], split: object}
  leakage-clip: {recipe: {<<: *ce, augmentation: none}, domains: [toy], split: clip}
  leakage-frame: {recipe: {<<: *ce, augmentation: none}, domains: [toy], split: frame}
  # Objects x views per object, at three budgets of images per class.
  views-ce-1x16: {<<: *ce-toys, objects: 1, views: 16}
  views-ce-4x4: {<<: *ce-toys, objects: 4, views: 4}
  views-ce-16x1: {<<: *ce-toys, objects: 16, views: 1}
  views-ce-1x64: {<<: *ce-toys, objects: 1, views: 64}
  views-ce-4x16: {<<: *ce-toys, objects: 4, views: 16}
  views-ce-16x4: {<<: *ce-toys, objects: 16, views: 4}
  views-ce-64x1: {<<: *ce-toys, objects: 64, views: 1}
  views-ce-1x256: {<<: *ce-toys, objects: 1, views: 256}
  views-ce-4x64: {<<: *ce-toys, objects: 4, views: 64}
  views-ce-16x16: {<<: *ce-toys, objects: 16, views: 16}
  views-ce-64x4: {<<: *ce-toys, objects: 64, views: 4}
  views-ce-256x1: {<<: *ce-toys, objects: 256, views: 1}
  views-supcon-1x16: {<<: *supcon-toys, objects: 1, views: 16}
  views-supcon-4x4: {<<: *supcon-toys, objects: 4, views: 4}
  views-supcon-16x1: {<<: *supcon-toys, objects: 16, views: 1}
  views-supcon-1x64: {<<: *supcon-toys, objects: 1, views: 64}
  views-supcon-4x16: {<<: *supcon-toys, objects: 4, views: 16}
  views-supcon-16x4: {<<: *supcon-toys, objects: 16, views: 4}
  views-supcon-64x1: {<<: *supcon-toys, objects: 64, views: 1}
  views-supcon-1x256: {<<: *supcon-toys, objects: 1, views: 256}
  views-supcon-4x64: {<<: *supcon-toys, objects: 4, views: 64}
  views-supcon-16x16: {<<: *supcon-toys, objects: 16, views: 16}
  views-supcon-64x4: {<<: *supcon-toys, objects: 64, views: 4}
  views-supcon-256x1: {<<: *supcon-toys, objects: 256, views: 1}

tables:
  experiment1: &experiment1 [toy, web, joint, aligned, class-aligned, diverged, class-diverged]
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
measure: {neighbours: 200, epochs: 200, seeds: [0, 1, 2], audited: *experiment1}  # 200 epochs, as UMAP takes at the paper's scale
probed: [published-ce-toy, published-ce-web, published-supcon-toy, published-supcon-web,
         ce-toy, ce-web, supcon-toy, supcon-web]
probe: {tsne_points: 1000}

analyses: []
