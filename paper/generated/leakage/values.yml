{
 "leakage-summary": "Splitting toy frames at random, as ToddlerNet does, changes accuracy by +23.9 [+10.6, +37.2] points on *photos* and +0.9 [\u22121.3, +3.0] points on *world*."
}
