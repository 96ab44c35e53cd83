#pragma once

#include "kernels/selftest/trial.h"

// Each throws at the first difference.

namespace millrace::selftest {

void checkTransfer(Trial& trial);
void checkThreads(Trial& trial);
void checkJson(Trial& trial);
void checkMarkers(Trial& trial);
void checkFilter(Trial& trial);
void checkRepeat(Trial& trial);
void checkGather(Trial& trial);
void checkConcat(Trial& trial);
void checkSort(Trial& trial);
void checkEvaluate(Trial& trial);
void checkDictionary(Trial& trial);
void checkAccumulator(Trial& trial);
void checkEventClock(Trial& trial);
void checkScan(Trial& trial);
void checkMovingWindow(Trial& trial);
void checkFourier(Trial& trial);
void checkPacking(Trial& trial);
void checkPrepare(Trial& trial);
void checkClasses(Trial& trial);
void checkBoxes(Trial& trial);
void checkLayers(Trial& trial);
void checkLearner(Trial& trial);
void checkModel(Trial& trial);

} // namespace millrace::selftest
