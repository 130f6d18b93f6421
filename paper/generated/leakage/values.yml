{
 "leakage-headline": "On *photos*, accuracy under a split by frame, against unseen objects, is 26.2 points higher [+12.9, +39.8]. On *world*, accuracy under a split by frame, against unseen objects, is level within the interval (+0.0 points [\u22122.4, +2.8])."
}
