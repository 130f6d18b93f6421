# ToddlerNet's two CIFAR-10 cells, on all 60,000 images at their own 32 px. docs/method.md lists the deviations.
study: cifar10
title: CIFAR-10
root: ../..
seeds: [0]
intervals: summed  # as committed before these runs

packs:
  web: {source: cifar10, size: 32}

recipes:
  base: {batch: 128, optimizer: sgd, warmup: 0.1, augmentation: shift-flip, points: 500, threads: 1}
  pilot: {from: base, width: 16, stem: 3x3-stride-2, steps: 2000, weight_decay: 2.0e-3}
  full: {from: base, width: 32, stem: 3x3, steps: 15000, weight_decay: 5.0e-4, evaluations: 5}
  # SupCon passes two copies of each image, so at half the batch both objectives get equal compute.
  pilot-supcon: {from: pilot, batch: 64, temperature: 0.1, probe_steps: 300, probe_learning_rate: 1.0}
  full-supcon: {from: full, batch: 64, temperature: 0.1, probe_steps: 300, probe_learning_rate: 1.0}

settings:
  # A small network searches on the 5,000 held-out images, and the full runs take its best rates.
  pilot-ce: {recipe: {from: pilot}, domains: [web], search: {grid: {learning_rate: [0.03, 0.1, 0.3]}}}
  pilot-supcon: {recipe: {from: pilot-supcon}, objective: supcon, domains: [web], search: {grid: {learning_rate: [0.015, 0.05, 0.15]}}}
  published-ce-web: {recipe: {from: full, learning_rate: 0.1}, domains: [web]}
  published-supcon-web: {recipe: {from: full-supcon, learning_rate: 0.05}, objective: supcon, domains: [web]}

tables:
  toddlernet: [published-ce-web, published-supcon-web]
  objectives: [published-ce-web, published-supcon-web]

measured: []
measure: {}
probed: [published-ce-web, published-supcon-web]
probe: {tsne_points: 3000}

slurm: {gpus-per-node: 1, cpus-per-task: 4, mem: 8G, time: 240}
