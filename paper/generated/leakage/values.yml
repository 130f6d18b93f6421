{
 "leakage-headline": "On *photos*, accuracy under a split by frame, against unseen objects, is 26.2 points higher [+12.9, +39.8]."
}
