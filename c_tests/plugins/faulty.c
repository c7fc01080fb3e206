/* A plug-in that cannot be loaded, for the reason that a FAULT_ macro chooses. */
#include "streamdex.h"

#ifdef FAULT_NO_SYMBOL
#define sdx_plugin_init misspelt_init
#endif

const sdx_plugin *defined_nowhere(void);

const sdx_plugin *sdx_plugin_init(void) {
#if defined FAULT_UNRESOLVED
    return defined_nowhere();
#elif defined FAULT_VERSION
    /* Another version may have another layout, so nothing follows the number. */
    static const uint64_t version_only = SDX_PLUGIN_VERSION + 1;
    return (const void *)&version_only;
#else
    return NULL;
#endif
}
