# Real toys (ETH-80) against real web photos (CIFAR), in seven classes.
study: photos
title: ETH-80 toys and CIFAR photos
root: ../..
seeds: [0, 1, 2, 3, 4, 5]

packs:
  toy: {source: photos, domain: toy, size: 32}
  web: {source: photos, domain: web, size: 32}

recipes:
  small: &small {width: 16, stem: 3x3-stride-2, batch: 64, learning_rate: 0.005, warmup: 0.05, threads: 1}
  main: &main {<<: *small, steps: 1200, points: 205}  # all of a toy class, and as many web photos
  ce: &ce {<<: *small, steps: 800, batch: 128, evaluations: 10, points: 300}
  supcon: &supcon {<<: *ce, batch: 64, learning_rate: 0.003, temperature: 0.1, probe_steps: 400, probe_learning_rate: 1.0}
  views: &views {<<: *small, steps: 400, augmentation: lab, points: 0}
  ce-toys: &ce-toys {recipe: *views, domains: [toy]}
  supcon-toys: &supcon-toys
    <<: *ce-toys
    objective: supcon
    recipe: {<<: *views, batch: 32, learning_rate: 0.003, temperature: 0.1, probe_steps: 200, probe_learning_rate: 1.0}
  search: &search {grid: {learning_rate: [0.005, 0.01, 0.02, 0.04]}, shared: true}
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
  leakage-frame: {recipe: {<<: *ce, augmentation: none}, domains: [toy], split: frame}
  # Objects x views per object, at three budgets of images per class.
  views-ce-1x7: {<<: *ce-toys, objects: 1, views: 7}
  views-ce-7x1: {<<: *ce-toys, objects: 7, views: 1}
  views-ce-1x14: {<<: *ce-toys, objects: 1, views: 14}
  views-ce-2x7: {<<: *ce-toys, objects: 2, views: 7}
  views-ce-7x2: {<<: *ce-toys, objects: 7, views: 2}
  views-ce-1x28: {<<: *ce-toys, objects: 1, views: 28}
  views-ce-2x14: {<<: *ce-toys, objects: 2, views: 14}
  views-ce-4x7: {<<: *ce-toys, objects: 4, views: 7}
  views-ce-7x4: {<<: *ce-toys, objects: 7, views: 4}
  views-supcon-1x7: {<<: *supcon-toys, objects: 1, views: 7}
  views-supcon-7x1: {<<: *supcon-toys, objects: 7, views: 1}
  views-supcon-1x14: {<<: *supcon-toys, objects: 1, views: 14}
  views-supcon-2x7: {<<: *supcon-toys, objects: 2, views: 7}
  views-supcon-7x2: {<<: *supcon-toys, objects: 7, views: 2}
  views-supcon-1x28: {<<: *supcon-toys, objects: 1, views: 28}
  views-supcon-2x14: {<<: *supcon-toys, objects: 2, views: 14}
  views-supcon-4x7: {<<: *supcon-toys, objects: 4, views: 7}
  views-supcon-7x4: {<<: *supcon-toys, objects: 7, views: 4}

tables:
  experiment1: &experiment1 [toy, web, joint, aligned, class-aligned, diverged, class-diverged]
  experiment2: [scrambled, scrambled-aligned, scrambled-class-aligned]
  experiment3: [two-heads, two-heads-aligned]
  mmd: [joint, aligned, aligned-joint-mmd]
  toddlernet: [published-ce-toy, published-ce-web, published-supcon-toy, published-supcon-web]
  objectives: [ce-toy, ce-web, supcon-toy, supcon-web]
  leakage: [leakage-object, leakage-frame]
  views: [views-ce-1x7, views-ce-7x1, views-ce-1x14, views-ce-2x7, views-ce-7x2, views-ce-1x28, views-ce-2x14,
          views-ce-4x7, views-ce-7x4, views-supcon-1x7, views-supcon-7x1, views-supcon-1x14, views-supcon-2x7,
          views-supcon-7x2, views-supcon-1x28, views-supcon-2x14, views-supcon-4x7, views-supcon-7x4]

measured: [toy, web, joint, aligned, class-aligned, diverged, class-diverged,
           scrambled, scrambled-aligned, scrambled-class-aligned, two-heads, two-heads-aligned, aligned-joint-mmd]
measure: {neighbours: 200, epochs: 200, seeds: [0, 1, 2], audited: *experiment1}  # 200 epochs, as UMAP takes at the paper's scale
probed: [published-ce-toy, published-ce-web, published-supcon-toy, published-supcon-web,
         ce-toy, ce-web, supcon-toy, supcon-web]
probe: {tsne_points: 1000}

analyses: []
