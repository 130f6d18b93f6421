{
 "claims": {
  "photos": {
   "inconclusive_1": true,
   "inconclusive_5": true,
   "contradicted_6": true,
   "supported_7": true,
   "inconclusive_10": true,
   "contradicted_12": true,
   "inconclusive_8": true,
   "contradicted_11": true,
   "supported_13": true,
   "supported": "3",
   "contradicted": "5",
   "overlap_ranks_well": true
  },
  "world": {
   "inconclusive_1": true,
   "inconclusive_5": true,
   "contradicted_6": true,
   "supported_7": true,
   "inconclusive_10": true,
   "contradicted_12": true,
   "inconclusive_8": false,
   "contradicted_11": true,
   "supported_13": true,
   "supported": "3",
   "contradicted": "5",
   "overlap_ranks_well": true
  },
  "cifar10-budget": {
   "contradicted_9a": true,
   "supported_12": true
  },
  "first": {
   "inconclusive_1": true,
   "inconclusive_5": true,
   "contradicted_6": true,
   "supported_7": true,
   "inconclusive_10": true,
   "contradicted_12": true,
   "inconclusive_8": true,
   "contradicted_11": true,
   "supported_13": true,
   "supported": "3",
   "contradicted": "5",
   "overlap_ranks_well": true
  },
  "second": {
   "inconclusive_1": true,
   "inconclusive_5": true,
   "contradicted_6": true,
   "supported_7": true,
   "inconclusive_10": true,
   "contradicted_12": true,
   "inconclusive_8": false,
   "contradicted_11": true,
   "supported_13": true,
   "supported": "3",
   "contradicted": "5",
   "overlap_ranks_well": true
  },
  "all": {
   "inconclusive_1": true,
   "inconclusive_5": true,
   "contradicted_6": true,
   "supported_7": true,
   "inconclusive_10": true,
   "contradicted_12": true,
   "inconclusive_8": false,
   "contradicted_11": true,
   "supported_13": true,
   "overlap_ranks_well": true,
   "contradicted_9a": true,
   "supported_12": true
  }
 }
}
