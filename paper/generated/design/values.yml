{
 "studies-not-run": "*toybox*",
 "cifar10-scale": "Its network has width 32, against 64. Cross-entropy trains for 7.7 epochs and SupCon for 3.8, against the paper's 100."
}
