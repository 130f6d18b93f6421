{
 "leakage-summary": "Splitting toy frames at random, as ToddlerNet does, changes accuracy by +24.0 [+10.7, +37.3] points on *photos* and +0.9 [\u22121.3, +3.0] points on *world*."
}
