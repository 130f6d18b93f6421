# The demo study. docs/studies.md explains every key; the other studies are in studies/.
study: demo
title: rendered world, short runs
root: .
seeds: [0]
intervals: crossed

packs:
  toy: {source: world, domain: toy, size: 32, objects: 24, val_objects: 3, test_objects: 3, views: 24}
  web: {source: world, domain: web, size: 32, objects: 500, val_objects: 50, test_objects: 100}

recipes:
  # Runs of a few epochs do not overfit, so augmentation would only slow them.
  main: {width: 8, stem: 3x3-stride-2, steps: 100, batch: 128, optimizer: muon, learning_rate: 0.1, head_learning_rate: 0.05,
         warmup: 0.1, augmentation: none, points: 100, threads: 1}
  ce: {from: main, steps: 300, batch: 96, evaluations: 5}
  supcon: {from: ce, batch: 48, learning_rate: 0.05, head_learning_rate: 0.001, temperature: 0.1, probe_steps: 60,
           probe_learning_rate: 1.0}

settings:
  toy: {recipe: {from: main}, domains: [toy]}
  web: {recipe: {from: main}, domains: [web]}
  joint: {recipe: {from: main}}
  aligned: {recipe: {from: main}, alignment: global}
  class-aligned: {recipe: {from: main}, alignment: class}
  diverged: {recipe: {from: main}, alignment: diverged}
  class-diverged: {recipe: {from: main}, labels: different}
  scrambled: {recipe: {from: main}, labels: scrambled}
  scrambled-aligned: {recipe: {from: main}, labels: scrambled, alignment: global}
  scrambled-class-aligned: {recipe: {from: main}, labels: scrambled, alignment: class}
  two-heads: {recipe: {from: main}, labels: two-heads}
  two-heads-aligned: {recipe: {from: main}, labels: two-heads, alignment: global}
  # ToddlerNet as published: its augmentations, and its random split of toy frames.
  published-ce-toy: {recipe: {from: ce, augmentation: none}, domains: [toy], split: frame, test_share: 0.1}
  published-ce-web: {recipe: {from: ce, augmentation: crop-flip}, domains: [web]}
  published-supcon-toy: {recipe: {from: supcon, augmentation: crop}, objective: supcon, domains: [toy], split: frame, test_share: 0.1}
  published-supcon-web: {recipe: {from: supcon, augmentation: supcon}, objective: supcon, domains: [web]}

tables:
  experiment1: [toy, web, joint, aligned, class-aligned, diverged, class-diverged]
  experiment2: [scrambled, scrambled-aligned, scrambled-class-aligned]
  experiment3: [two-heads, two-heads-aligned]
  toddlernet: [published-ce-toy, published-ce-web, published-supcon-toy, published-supcon-web]

measured: [toy, web, joint, aligned, class-aligned, diverged, class-diverged,
           scrambled, scrambled-aligned, scrambled-class-aligned, two-heads, two-heads-aligned]
measure: {seeds: [0], epochs: 200, shuffle_folds: true}
probed: [published-ce-toy, published-ce-web, published-supcon-toy, published-supcon-web]
probe: {tsne_points: 600}

# Each notebook of analysis/, with what it reads beside the code and the other studies' records. DVC needs one path
# for each, so those with nothing more to name give domains.py.
analyses:
  samples: src/toyshift/data/world
  design: src/toyshift/learn/setting.py
  accuracy: src/toyshift/domains.py
  overlap: src/toyshift/measure
  replication: src/toyshift/domains.py
  scrambled: src/toyshift/domains.py
  embeddings: src/toyshift/domains.py
  toddlernet: src/toyshift/domains.py
  views: src/toyshift/domains.py
  objectives: src/toyshift/domains.py
  scarce: src/toyshift/domains.py
  selfsupervised: src/toyshift/domains.py
  claims: src/toyshift/domains.py
  demo: results/demo
