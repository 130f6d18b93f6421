{
 "views": {
  "photos": {
   "trade": "+3.7 [+0.2, +7.3]",
   "objects_win": true,
   "redundancy": "0.26 [0.00, 0.53]",
   "misfit": "0.7",
   "worth": "3.8 [1.9, ∞]",
   "enough": "7.9 [1.0, ∞]",
   "dozens": false
  },
  "world": {
   "trade": "+5.8 [+5.0, +6.6]",
   "objects_win": true,
   "redundancy": "0.35 [0.24, 0.46]",
   "misfit": "3.4",
   "worth": "2.9 [2.2, 4.2]",
   "enough": "3.4 [1.4, 10.0]",
   "dozens": false,
   "fourth_view": "+2.3 [−0.1, +4.7]",
   "later_views": "+16.8 [+11.2, +22.4]",
   "four_views_tie": true
  },
  "photos-2": {
   "trade": "+4.0 [+2.6, +5.5]",
   "objects_win": true,
   "redundancy": "0.17 [0.08, 0.25]",
   "misfit": "1.8",
   "worth": "6.0 [4.0, 12]",
   "enough": "25 [8.7, 129]",
   "dozens": true
  },
  "world-2": {
   "trade": "+4.4 [+2.9, +5.9]",
   "objects_win": true,
   "redundancy": "0.10 [0.07, 0.13]",
   "misfit": "2.4",
   "worth": "10 [7.9, 14]",
   "enough": "82 [48, 161]",
   "dozens": true,
   "fourth_view": "+0.3 [−1.0, +1.5]",
   "later_views": "+14.8 [+9.6, +20.1]",
   "four_views_tie": true,
   "longer-views-2x32": "+0.5 [−1.0, +1.9]",
   "longer-views-64x1": "+0.5 [−0.7, +1.7]",
   "converged": true
  },
  "first": {
   "trade": "+4.0 [+2.6, +5.5]",
   "objects_win": true,
   "redundancy": "0.17 [0.08, 0.25]",
   "misfit": "1.8",
   "worth": "6.0 [4.0, 12]",
   "enough": "25 [8.7, 129]",
   "dozens": true,
   "name": "photos",
   "mark": "‡"
  },
  "second": {
   "trade": "+4.4 [+2.9, +5.9]",
   "objects_win": true,
   "redundancy": "0.10 [0.07, 0.13]",
   "misfit": "2.4",
   "worth": "10 [7.9, 14]",
   "enough": "82 [48, 161]",
   "dozens": true,
   "fourth_view": "+0.3 [−1.0, +1.5]",
   "later_views": "+14.8 [+9.6, +20.1]",
   "four_views_tie": true,
   "longer-views-2x32": "+0.5 [−1.0, +1.9]",
   "longer-views-64x1": "+0.5 [−0.7, +1.7]",
   "converged": true,
   "name": "world",
   "mark": "‡"
  },
  "all": {
   "objects_win": true,
   "dozens": false,
   "four_views_tie": true,
   "converged": true
  }
 }
}
