# Two runs of the demo as release 0.1.0 stored them. The records are never edited.
study: demo
title: rendered world, short runs
root: .
seeds: [0]
packs: {toy: {source: world}, web: {source: world}}
recipes:
  main: &main {width: 16, stem: 3x3-stride-2, steps: 220, batch: 128, learning_rate: 0.01, warmup: 0.1, points: 100, threads: 1}
  supcon: &supcon {<<: *main, steps: 400, evaluations: 5, batch: 48, learning_rate: 0.003, temperature: 0.1, probe_steps: 100, probe_learning_rate: 1.0}
settings:
  scrambled: {recipe: *main, labels: scrambled}
  published-supcon-toy: {recipe: {<<: *supcon, augmentation: crop}, objective: supcon, domains: [toy], split: frame, test_share: 0.1}
tables: {experiment2: [scrambled], objectives: [published-supcon-toy]}
measured: [scrambled]
measure: {seeds: [0], epochs: 200}
probed: [published-supcon-toy]
probe: {tsne_points: 600}
