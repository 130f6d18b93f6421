{
 "design": {
  "toybox": {
   "seeds": "1",
   "begun": false
  },
  "photos": {
   "seeds": "6",
   "begun": true
  },
  "world": {
   "seeds": "4",
   "begun": true
  },
  "photos-2": {
   "seeds": "10",
   "begun": true
  },
  "world-2": {
   "seeds": "6",
   "begun": true
  },
  "cifar10": {
   "seeds": "1",
   "begun": true
  },
  "cifar10-budget": {
   "seeds": "3",
   "begun": true
  },
  "first": {
   "seeds": "10",
   "begun": true,
   "name": "photos",
   "mark": "‡"
  },
  "second": {
   "seeds": "6",
   "begun": true,
   "name": "world",
   "mark": "‡"
  },
  "all": {
   "begun": false
  }
 }
}
