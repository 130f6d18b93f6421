{
 "cifar10-summary": "In percent, on *cifar10*, cross-entropy scores 93.2 [92.7, 93.7] (published: 92.68) and SupCon scores 91.9 [91.4, 92.4] (published: 94.64). With one seed, those intervals cover test images alone."
}
