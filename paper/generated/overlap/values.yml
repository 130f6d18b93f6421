{
 "overlap": {
  "photos": {
   "at_floor": "99.9%",
   "floor_binds": true,
   "dropped": "3%",
   "pruned": "−42.4",
   "unpruned": "−13.7",
   "pruning_matters": true,
   "chance": "−35.8",
   "ceiling": "2.0",
   "floored": "−0.5",
   "free": "−3.9",
   "floor_blunts": true,
   "unshifted": "0.4",
   "two_radii": "−68",
   "half_radius": "−0.40 [−0.56, −0.23]",
   "cliff": true
  },
  "world": {
   "at_floor": "100.0%",
   "floor_binds": true,
   "dropped": "2%",
   "pruned": "1.5",
   "unpruned": "1.3",
   "pruning_matters": false,
   "chance": "−21.5",
   "ceiling": "1.9",
   "floored": "−0.4",
   "free": "−4.2",
   "floor_blunts": true,
   "unshifted": "1.5",
   "two_radii": "−69",
   "half_radius": "−0.02 [−0.06, +0.03]",
   "cliff": true
  },
  "world-2": {
   "neighbours_overlap": "from 1.28 to 1.50",
   "neighbours_density": "from 1.23 to 1.17"
  },
  "first": {
   "at_floor": "99.9%",
   "floor_binds": true,
   "dropped": "3%",
   "pruned": "−42.4",
   "unpruned": "−13.7",
   "pruning_matters": true,
   "chance": "−35.8",
   "ceiling": "2.0",
   "floored": "−0.5",
   "free": "−3.9",
   "floor_blunts": true,
   "unshifted": "0.4",
   "two_radii": "−68",
   "half_radius": "−0.40 [−0.56, −0.23]",
   "cliff": true
  },
  "second": {
   "at_floor": "100.0%",
   "floor_binds": true,
   "dropped": "2%",
   "pruned": "1.5",
   "unpruned": "1.3",
   "pruning_matters": false,
   "chance": "−21.5",
   "ceiling": "1.9",
   "floored": "−0.4",
   "free": "−4.2",
   "floor_blunts": true,
   "unshifted": "1.5",
   "two_radii": "−69",
   "half_radius": "−0.02 [−0.06, +0.03]",
   "cliff": true
  },
  "all": {
   "floor_binds": true,
   "pruning_matters": false,
   "floor_blunts": true,
   "cliff": true
  }
 }
}
