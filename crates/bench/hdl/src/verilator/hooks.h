// Comes before Verilator's headers, so that a design prints and stops through shim.cpp.
#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_USER_FATAL
#define VL_TIME_CONTEXT
#define VL_PRINTF multiplus_printf
int multiplus_printf(const char* format, ...);
