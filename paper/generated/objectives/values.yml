{
 "objectives": {
  "photos": {
   "plain": "74.0",
   "supcon": "63.6",
   "gap": "−10.4 [−13.7, −7.1]",
   "published": "+2.0",
   "trails": true,
   "tighter": "11.8 [8.9, 14.6]",
   "looser": false,
   "view_control": "−8.7 [−11.8, −5.7]",
   "toys_group_more": false,
   "toys_group_less": true
  },
  "world": {
   "plain": "91.5",
   "supcon": "74.6",
   "gap": "−16.9 [−21.4, −12.4]",
   "published": "+2.0",
   "trails": true,
   "tighter": "4.9 [2.8, 7.1]",
   "looser": false,
   "view_control": "+8.2 [+4.7, +11.8]",
   "toys_group_more": true,
   "toys_group_less": false
  },
  "cifar10": {
   "plain": "93.2",
   "supcon": "91.9",
   "gap": "−1.3 [−1.7, −0.8]",
   "published": "+2.0",
   "trails": true,
   "tighter": "−4.6 [−5.0, −4.2]",
   "looser": true
  },
  "cifar10-budget": {
   "plain": "85.5",
   "supcon": "81.9",
   "gap": "−3.6 [−4.1, −3.2]",
   "published": "+2.0",
   "trails": true,
   "tighter": "12.6 [12.0, 13.2]",
   "looser": false,
   "gap_1": "−17.7 [−18.5, −16.9]",
   "gap_4": "−12.0 [−14.1, −10.0]",
   "gap_16": "−3.6 [−4.1, −3.2]",
   "narrows": true,
   "plain_gain": "+6.4 [+5.8, +6.9]",
   "supcon_gain": "+14.8 [+11.9, +17.7]",
   "still_gain": true
  },
  "first": {
   "plain": "74.0",
   "supcon": "63.6",
   "gap": "−10.4 [−13.7, −7.1]",
   "published": "+2.0",
   "trails": true,
   "tighter": "11.8 [8.9, 14.6]",
   "looser": false,
   "view_control": "−8.7 [−11.8, −5.7]",
   "toys_group_more": false,
   "toys_group_less": true,
   "name": "photos",
   "mark": ""
  },
  "second": {
   "plain": "91.5",
   "supcon": "74.6",
   "gap": "−16.9 [−21.4, −12.4]",
   "published": "+2.0",
   "trails": true,
   "tighter": "4.9 [2.8, 7.1]",
   "looser": false,
   "view_control": "+8.2 [+4.7, +11.8]",
   "toys_group_more": true,
   "toys_group_less": false,
   "name": "world",
   "mark": ""
  },
  "all": {
   "trails": true,
   "looser": false,
   "toys_group_more": false,
   "toys_group_less": false,
   "narrows": true,
   "still_gain": true
  }
 }
}
