{
 "objectives-headline": "On *photos*, trained on the toy domain, SupCon's accuracy, against cross-entropy's, is 7.7 points lower [\u221216.5, \u22120.3]."
}
