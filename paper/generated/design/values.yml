{
 "studies-run": "*photos* (40 of 40 runs), *world* (35 of 47 runs), *demo* (16 of 16 runs)",
 "studies-not-run": "*cifar10*, *toybox*"
}
