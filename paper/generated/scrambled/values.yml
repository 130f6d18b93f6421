{
 "scrambled": {
  "photos": {
   "accuracy": "72.6",
   "cost": "−3.8 [−6.2, −1.4]",
   "generalises_at_a_cost": true,
   "gain": "+0.54 [+0.49, +0.59]",
   "over_global": "+0.22 [+0.14, +0.31]",
   "assigned": "0.55",
   "true_pairs": "0.05",
   "obeyed": true
  },
  "world": {
   "accuracy": "88.0",
   "cost": "−4.0 [−5.3, −2.8]",
   "generalises_at_a_cost": true,
   "gain": "+0.62 [+0.58, +0.66]",
   "over_global": "+0.44 [+0.42, +0.47]",
   "assigned": "0.65",
   "true_pairs": "0.11",
   "obeyed": true
  },
  "world-2": {
   "accuracy": "96.1",
   "cost": "−0.5 [−0.8, −0.2]",
   "generalises_at_a_cost": true,
   "gain": "+0.56 [+0.54, +0.59]",
   "over_global": "+0.19 [+0.17, +0.22]",
   "assigned": "0.57",
   "true_pairs": "0.01",
   "obeyed": true
  },
  "first": {
   "accuracy": "72.6",
   "cost": "−3.8 [−6.2, −1.4]",
   "generalises_at_a_cost": true,
   "gain": "+0.54 [+0.49, +0.59]",
   "over_global": "+0.22 [+0.14, +0.31]",
   "assigned": "0.55",
   "true_pairs": "0.05",
   "obeyed": true,
   "name": "photos",
   "mark": ""
  },
  "second": {
   "accuracy": "96.1",
   "cost": "−0.5 [−0.8, −0.2]",
   "generalises_at_a_cost": true,
   "gain": "+0.56 [+0.54, +0.59]",
   "over_global": "+0.19 [+0.17, +0.22]",
   "assigned": "0.57",
   "true_pairs": "0.01",
   "obeyed": true,
   "name": "world",
   "mark": "‡"
  },
  "all": {
   "generalises_at_a_cost": true,
   "obeyed": true
  }
 }
}
