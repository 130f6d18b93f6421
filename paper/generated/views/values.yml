{
 "views-headline": "On *photos*, with cross-entropy, the gain in accuracy on unseen toys from twice the objects, against that from twice the views, is 4.7 points higher [+0.4, +9.5]. On *world*, with cross-entropy, the gain in accuracy on unseen toys from twice the objects, against that from twice the views, is 5.8 points higher [+5.2, +6.4]."
}
