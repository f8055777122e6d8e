# The pieces of the HTML report, which src/report/write_html.c puts together.
foreach(piece body.html page.css text.js plot.js listing.js methods.js page.js)
  string(REPLACE "." "_" name report_${piece})
  embed_file(${PROJECT_SOURCE_DIR}/src/report/html/${piece} ${name})
endforeach()
