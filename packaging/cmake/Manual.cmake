# Copies the pages and pictures of docs/ to where the window's Help menu looks for them.
set(docs ${PROJECT_SOURCE_DIR}/docs)
set(manual ${PROJECT_BINARY_DIR}/share/ringfire/manual)
file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE ${docs} ${docs}/*.md ${docs}/*.png ${docs}/*.svg)
file(REMOVE_RECURSE ${manual})
foreach(page ${pages})
    configure_file(${docs}/${page} ${manual}/${page} COPYONLY)
endforeach()
