"""What the usual abbreviations of time zones stand for. CET, EET and WET are IANA names, and need no entry."""

# Each means whatever the clocks of one zone show.
OF_ZONES = {
    "Z": "UTC",
    "MSK": "Europe/Moscow",
    "МСК": "Europe/Moscow",
    "МОСКВА": "Europe/Moscow",
    "ET": "America/New_York",
    "CT": "America/Chicago",
    "MT": "America/Denver",
    "PT": "America/Los_Angeles",
    "BRT": "America/Sao_Paulo",
    "TRT": "Europe/Istanbul",
    "PKT": "Asia/Karachi",
    "ICT": "Asia/Bangkok",
    "WIB": "Asia/Jakarta",
    "SGT": "Asia/Singapore",
    "HKT": "Asia/Hong_Kong",
    "PHT": "Asia/Manila",
    "JST": "Asia/Tokyo",
    "KST": "Asia/Seoul",
    "AWST": "Australia/Perth",
    "WAT": "Africa/Lagos",
    "CAT": "Africa/Maputo",
    "EAT": "Africa/Nairobi",
    "SAST": "Africa/Johannesburg",
}

# Each is a fixed offset, in hours, that its zone keeps for only part of the year.
OF_SEASONS = {
    "EST": (-5, "America/New_York"),
    "EDT": (-4, "America/New_York"),
    "CDT": (-5, "America/Chicago"),
    "MST": (-7, "America/Denver"),
    "MDT": (-6, "America/Denver"),
    "PST": (-8, "America/Los_Angeles"),
    "PDT": (-7, "America/Los_Angeles"),
    "AKST": (-9, "America/Anchorage"),
    "AKDT": (-8, "America/Anchorage"),
    "ADT": (-3, "America/Halifax"),
    "NST": (-3.5, "America/St_Johns"),
    "NDT": (-2.5, "America/St_Johns"),
    "BST": (1, "Europe/London"),
    "WEST": (1, "Europe/Lisbon"),
    "CEST": (2, "Europe/Berlin"),
    "EEST": (3, "Europe/Athens"),
    "IDT": (3, "Asia/Jerusalem"),
    "ACST": (9.5, "Australia/Adelaide"),
    "ACDT": (10.5, "Australia/Adelaide"),
    "AEST": (10, "Australia/Sydney"),
    "AEDT": (11, "Australia/Sydney"),
    "NZST": (12, "Pacific/Auckland"),
    "NZDT": (13, "Pacific/Auckland"),
}

AMBIGUOUS = {
    "IST": "Asia/Kolkata (India), Asia/Jerusalem (Israel) or Europe/Dublin (Ireland)",
    "CST": "America/Chicago (US Central), Asia/Shanghai (China) or America/Havana (Cuba)",
    "AST": "America/Halifax (Atlantic) or Asia/Riyadh (Arabia)",
    "GST": "Asia/Dubai (Gulf) or Atlantic/South_Georgia",
    "AMT": "Asia/Yerevan (Armenia) or America/Manaus (Amazon)",
    "SST": "Pacific/Pago_Pago (Samoa) or Asia/Singapore",
}
