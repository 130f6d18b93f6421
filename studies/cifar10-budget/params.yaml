# Both objectives on CIFAR-10, with nothing varied but the compute and the learning rate that suits it.
study: cifar10-budget
title: CIFAR-10, a small network
root: ../..
seeds: [10, 11, 12]
intervals: crossed
round: 2

packs:
  web: {source: cifar10, size: 32}

recipes:
  ce: {width: 16, stem: 3x3-stride-2, batch: 128, optimizer: muon, warmup: 0.05, augmentation: shift-flip,
       evaluations: 5, curve_images: 200, points: 0, threads: 1}
  # SupCon passes two copies of each image, so at half the batch both objectives get equal compute.
  supcon: {from: ce, batch: 64, temperature: 0.1, probe_steps: 200, probe_learning_rate: 1.0}

settings:
  ce-1: {recipe: {from: ce, steps: 400}, domains: [web], search: {grid: {learning_rate: [0.05, 0.1, 0.2]}}}
  ce-4: {recipe: {from: ce, steps: 1600}, domains: [web], search: {grid: {learning_rate: [0.025, 0.05, 0.1, 0.2]}}}
  supcon-1: {recipe: {from: supcon, steps: 400}, objective: supcon, domains: [web], search: {grid: {learning_rate: [0.0125, 0.025, 0.05, 0.1]}}}
  supcon-4: {recipe: {from: supcon, steps: 1600}, objective: supcon, domains: [web], search: {grid: {learning_rate: [0.025, 0.05, 0.1]}}}
  # Half the rates chosen at 1,600 steps, since cross-entropy's best rate halved from 400 steps to those.
  ce-16: {recipe: {from: ce, steps: 6400, learning_rate: 0.025, points: 500}, domains: [web]}
  supcon-16: {recipe: {from: supcon, steps: 6400, learning_rate: 0.025, points: 500}, objective: supcon, domains: [web]}

tables:
  budget: [ce-1, supcon-1, ce-4, supcon-4, ce-16, supcon-16]
  objectives: [ce-16, supcon-16]

measured: []
measure: {}
probed: [ce-16, supcon-16]
probe: {tsne_points: 0}
