# ToddlerNet's two CIFAR-10 cells, on all 60,000 images at their own 32 px.
study: cifar10
title: CIFAR-10
root: ../..
seeds: [0]

packs:
  web: {source: cifar10, size: 32}

recipes:
  # 100 epochs. The values that ToddlerNet omits are those of SupCon's reference code.
  ce: &ce {stem: 3x3, steps: 19500, batch: 256, optimizer: sgd, learning_rate: 0.2, weight_decay: 1.0e-4, warmup: 0, decay: steps, evaluations: 20}
  supcon: &supcon {<<: *ce, learning_rate: 0.05, temperature: 0.07, probe_steps: 3900, probe_learning_rate: 0.1}

settings:
  published-ce-web: {recipe: {<<: *ce, augmentation: crop-flip}, domains: [web]}
  published-supcon-web: {recipe: {<<: *supcon, augmentation: supcon}, objective: supcon, domains: [web]}

tables:
  toddlernet: &toddlernet [published-ce-web, published-supcon-web]

measured: []
probed: *toddlernet
probe: {tsne_points: 3000}

slurm: {gpus-per-node: 1, cpus-per-task: 4, mem: 8G, time: 240}
analyses: []
