# HIP 6 and 7 look for different names.
hexwave_add_stand_in(hip NAME amdhip64 SOVERSION 7 LINKS libamdhip64.so.6 CALL_LISTS unsupported declined)
