file(READ "${SOURCE}" text)
file(SHA256 "${FILE}" hash)
file(WRITE "${OUTPUT}" "${text}asm(\"# ${hash}\");\n")
