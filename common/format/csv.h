#pragma once

/* The text of a field, without the ' that we put before what a spreadsheet would run. */
const char *csv_unguard(const char *field);
