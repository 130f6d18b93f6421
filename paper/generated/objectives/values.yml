{
 "objectives-headline": "On *photos*, trained on the toy domain, SupCon's accuracy, against cross-entropy's, is 7.7 points lower [\u221216.5, \u22120.3]. On *world*, trained on the toy domain, SupCon's accuracy, against cross-entropy's, is 15.8 points lower [\u221222.1, \u221210.8]."
}
