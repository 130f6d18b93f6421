{
 "experiment3-headline": "On *photos*, the toy head names 40.6% of web test images."
}
