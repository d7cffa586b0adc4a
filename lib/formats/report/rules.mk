TL_LDLIBS += -lcsv -lminizip -lexpat
