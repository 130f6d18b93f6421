{
 "accuracy": {
  "photos": {
   "by_hand": "74.0 [60.3, 87.8]",
   "in_the_table": "74.0 [60.3, 87.8]",
   "objects": "21",
   "from_objects": "99%",
   "agrees": true
  },
  "first": {
   "by_hand": "74.0 [60.3, 87.8]",
   "in_the_table": "74.0 [60.3, 87.8]",
   "objects": "21",
   "from_objects": "99%",
   "agrees": true,
   "name": "photos",
   "mark": ""
  },
  "second": {
   "name": "world",
   "mark": ""
  },
  "all": {
   "agrees": true
  }
 }
}
