{
 "views-headline": "On *photos*, with cross-entropy, twice the objects change accuracy on unseen toys by +5.5 points, and twice the views by +0.8."
}
