{
 "toddlernet-headline": "On *photos*, in the toy domain, SupCon's accuracy, against cross-entropy's, is 14.6 points lower [\u221221.8, \u22128.1]. On *world*, in the toy domain, SupCon's accuracy, against cross-entropy's, is 14.7 points lower [\u221217.3, \u221212.0]."
}
