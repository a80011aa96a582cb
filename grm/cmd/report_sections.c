#include "grm/cmd/report_sections.h"

/* clang-format off */
#define SECONDS(ns) "printf('%.3f', (" ns ") / 1e9)"
#define PERCENT(share) "printf('%.0f%%', 100.0 * " share ")"
#define SOME(rank) \
    "iif(count(DISTINCT " rank ") = 1, min(" rank ") || '', count(DISTINCT " rank ") || ' ranks')"
#define PLACE(name, site) name " || coalesce(' ' || " site ", '')"

const struct section report_sections[] = {
    {"efficiency", "SELECT * FROM Efficiency",
     "Efficiency, as the POP metrics define it",
     "SELECT Workers, " SECONDS("ElapsedNs") " AS Seconds, "
            PERCENT("LoadBalance") " AS \"Load balance\", "
            PERCENT("Communication") " AS Communication, " PERCENT("Parallel") " AS Parallel "
     "FROM Efficiency"},

    {"waits", "SELECT * FROM Wait ORDER BY WaitNs DESC",
     "Waits, and what caused them",
     "SELECT " SECONDS("sum(WaitNs)") " AS Seconds, Kind, " PLACE("Name", "Site") " AS \"In\", "
            SOME("CauseRank") " AS Rank, " PLACE("CauseName", "CauseSite") " AS \"Was in\" "
     "FROM Wait GROUP BY 2, 3, 5 HAVING sum(WaitNs) >= 5e5 ORDER BY sum(WaitNs) DESC LIMIT 8"},

    {"critical_path", "SELECT * FROM CriticalPath ORDER BY PathNs DESC",
     "The critical path",
     "SELECT " SECONDS("sum(PathNs)") " AS Seconds, "
            PERCENT("sum(PathNs) / (SELECT sum(PathNs) FROM CriticalPath)") " AS Share, "
            SOME("Rank") " AS Rank, Name, coalesce(Site, '') AS Site "
     "FROM CriticalPath GROUP BY 4, 5 HAVING sum(PathNs) >= 5e5 ORDER BY sum(PathNs) DESC LIMIT 8"},

    {"profile",
     "SELECT Name, Site, sum(Calls) AS Calls, sum(SelfNs) AS SelfNs, sum(WaitNs) AS WaitNs "
     "FROM Profile GROUP BY 1, 2 ORDER BY 4 DESC",
     "Where the time went, in all threads together",
     "SELECT " SECONDS("sum(SelfNs)") " AS Seconds, " SECONDS("sum(WaitNs)") " AS Waiting, "
            "coalesce(sum(Calls) || '', '') AS Calls, Name, coalesce(Site, '') AS Site "
     "FROM Profile GROUP BY 4, 5 ORDER BY sum(SelfNs) DESC LIMIT 8"},

    {"clocks", "SELECT * FROM Clock WHERE WatermarkNs IS NOT NULL",
     "The clocks that are least sure, against the server's",
     "SELECT Host, iif(ErrorNs IS NULL, 'never compared', printf('%+.6f', OffsetNs / 1e9)) "
                "AS \"Seconds added\", "
            "iif(Drift IS NULL, '', printf('%+.1f', Drift * 1e6)) AS \"Drift in ppm\", "
            "iif(ErrorNs IS NULL, '', printf('%.0f', ErrorNs / 1e3)) AS \"Error in us\" "
     "FROM Clock WHERE WatermarkNs IS NOT NULL AND ErrorNs IS NOT 0 "
     "ORDER BY ErrorNs DESC NULLS FIRST LIMIT 4"},

    {"dropped", "SELECT * FROM Dropped",
     "Not recorded",
     "SELECT coalesce(Name, 'all later events') AS What, Reason FROM Dropped UNION ALL "
     "SELECT sum(Lost) || ' events', 'lost' FROM Process HAVING sum(Lost) > 0 LIMIT 8"},
    {0},
};
