DATE_FORMAT = "j M Y"
DATETIME_FORMAT = "j M Y, H:i e"
DATE_INPUT_FORMATS = ["%Y-%m-%d"]  # 03/04/2030 could mean March or April.
