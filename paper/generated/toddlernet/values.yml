{
 "toddlernet": {
  "photos": {
   "gain": "+23.9 [+10.6, +37.2]",
   "leaks": true,
   "no_clear_leak": false,
   "least": "+0.9 [−0.9, +2.8]",
   "least_class": "pear",
   "most": "+76.2 [+45.5, +100.0]",
   "most_class": "cup",
   "cup": "+76.2 [+45.5, +100.0]",
   "cups_lead": true
  },
  "world": {
   "gain": "+0.9 [−1.3, +3.0]",
   "leaks": false,
   "no_clear_leak": true,
   "least": "−2.3 [−7.1, +2.4]",
   "least_class": "ball",
   "most": "+10.4 [−4.0, +24.8]",
   "most_class": "cup",
   "cup": "+10.4 [−4.0, +24.8]",
   "cups_lead": true
  },
  "photos-2": {
   "gain": "+13.5 [+8.1, +18.9]",
   "leaks": true,
   "no_clear_leak": false,
   "least": "+0.6 [−1.3, +2.5]",
   "least_class": "pear",
   "most": "+34.1 [+13.1, +55.2]",
   "most_class": "dog",
   "cup": "+11.0 [−16.4, +38.3]",
   "cups_lead": false
  },
  "first": {
   "gain": "+13.5 [+8.1, +18.9]",
   "leaks": true,
   "no_clear_leak": false,
   "least": "+0.6 [−1.3, +2.5]",
   "least_class": "pear",
   "most": "+34.1 [+13.1, +55.2]",
   "most_class": "dog",
   "cup": "+11.0 [−16.4, +38.3]",
   "cups_lead": false,
   "name": "photos",
   "mark": "‡"
  },
  "second": {
   "gain": "+0.9 [−1.3, +3.0]",
   "leaks": false,
   "no_clear_leak": true,
   "least": "−2.3 [−7.1, +2.4]",
   "least_class": "ball",
   "most": "+10.4 [−4.0, +24.8]",
   "most_class": "cup",
   "cup": "+10.4 [−4.0, +24.8]",
   "cups_lead": true,
   "name": "world",
   "mark": ""
  },
  "all": {
   "leaks": false,
   "no_clear_leak": false,
   "cups_lead": false
  }
 }
}
