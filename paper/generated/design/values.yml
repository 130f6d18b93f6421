{
 "studies-not-run": "*toybox*",
 "cifar10-scale": "In *cifar10* the width is 32; cross-entropy trains for 38.4 epochs and SupCon for 19.2. In *cifar10-short* the width is 32; cross-entropy trains for 7.7 epochs and SupCon for 3.8."
}
