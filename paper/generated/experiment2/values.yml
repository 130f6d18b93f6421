{
 "experiment2-headline": "On *photos*, class alignment under scrambled labels gives an overlap per point of \u221241.8 between true pairs and 1.2 between the pairs that the loss aligns."
}
