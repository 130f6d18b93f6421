{
 "experiment1-headline": "On *photos*, an alignment signal moves accuracy beyond its interval in 2 of 8 comparisons."
}
