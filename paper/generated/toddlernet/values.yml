{
 "cifar10-summary": "The study *cifar10* has not been run."
}
