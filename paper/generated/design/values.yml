{
 "studies-not-run": "*toybox*",
 "cifar10-scale": "In *cifar10*, cross-entropy trains for 38.4 epochs at width 32 and SupCon trains for 19.2 epochs at width 32. In *cifar10-short*, cross-entropy trains for 7.7 epochs at width 32 and SupCon trains for 3.8 epochs at width 32."
}
