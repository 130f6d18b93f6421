# The two cells of `cifar10` at a twentieth of its compute, which leaves room for a second seed.
study: cifar10-short
title: CIFAR-10, short runs
root: ../..
seeds: [0, 1]
intervals: summed  # as committed before these runs

packs:
  web: {source: cifar10, size: 32}

recipes:
  # SupCon passes two copies of each image, so at half the batch both objectives get equal compute.
  ce: {width: 32, stem: 3x3-stride-2, batch: 128, warmup: 0.1, augmentation: shift-flip, points: 500, threads: 1}
  supcon: {from: ce, batch: 64, temperature: 0.1, probe_steps: 300, probe_learning_rate: 1.0}

settings:
  # Short runs search on the 5,000 held-out images. A full run takes the highest rate within half a point of the best.
  pilot-ce: {recipe: {from: ce, steps: 500}, domains: [web], search: {grid: {learning_rate: [0.001, 0.003, 0.01]}}}
  pilot-supcon: {recipe: {from: supcon, steps: 500}, objective: supcon, domains: [web], search: {grid: {learning_rate: [0.0003, 0.001, 0.003]}}}
  published-ce-web: {recipe: {from: ce, steps: 3000, evaluations: 5, learning_rate: 0.01}, domains: [web]}
  published-supcon-web: {recipe: {from: supcon, steps: 3000, evaluations: 5, learning_rate: 0.001}, objective: supcon, domains: [web]}

tables:
  objectives: [published-ce-web, published-supcon-web]

measured: []
measure: {}
probed: [published-ce-web, published-supcon-web]
probe: {tsne_points: 3000}

slurm: {gpus-per-node: 1, cpus-per-task: 4, mem: 8G, time: 240}
