hexwave_add_stand_in(hsa NAME hsa-runtime64 SOVERSION 1 CALL_LISTS unsupported ignored)
