# The files that the program's flags write.

formats_by_extension <- c(json = "json", csv = "csv", md = "markdown", tex = "latex")

# Checks them before any work is done, and settles the format.
files_asked <- function(files) {
  files <- Filter(Negate(is.null), files)
  for (name in names(files)) {
    if (!is_one_text(files[[name]])) refuse(argument(name), "it must be one text")
    if (name != "format") need_writable(files[[name]], name)
  }
  if (is.null(files$format) && !is.null(files$output)) {
    format <- formats_by_extension[tolower(tools::file_ext(files$output))]
    files$format <- if (is.na(format)) "table" else unname(format)
  }
  if (!all(files$format %in% c("table", formats_by_extension))) {
    refuse(argument("format"), sprintf("there is no format '%s'", files$format),
           "The formats are table, json, csv, markdown and latex.")
  }
  files
}

need_writable <- function(path, name) {
  exists <- file.exists(path)
  if (file.access(if (exists) path else dirname(path), 2) != 0 ||
        (exists && dir.exists(path) != (name == "plots"))) {
    refuse(argument(name), sprintf("'%s' cannot be written", path),
           "Choose a place in a folder that exists and that you may write to.")
  }
}

resolved <- function(paths) {
  paths <- normalizePath(as.character(paths), mustWork = FALSE)
  file.path(normalizePath(dirname(paths), mustWork = FALSE), basename(paths))
}

need_other_files <- function(files, inputs) {
  inputs <- unique(resolved(Filter(is.character, inputs)))
  outputs <- files[names(files) != "format"]
  taken <- duplicated(c(inputs, resolved(outputs)))[length(inputs) + seq_along(outputs)]
  for (name in names(outputs)[taken]) {
    refuse(argument(name), sprintf("'%s' is also an input, or another output", files[[name]]),
           "Choose another name.")
  }
}

text_in <- function(x, format) if (inherits(x, "nestim")) format(x, format) else x$texts[[format]]

write_files <- function(x, files) {
  if (!is.null(files$format)) {
    text <- text_in(x, files$format)
    if (is.null(files$output)) cat(text) else write_text(text, files$output)
  }
  for (name in intersect(c("trace", "estimates"), names(files))) {
    write_text(x[[name]], files[[name]])
  }
  for (name in intersect(c("fitted", "bands"), names(files))) {
    write_text(checked(.Call(C_bands, x, name == "fitted", TRUE)), files[[name]])
  }
  if (is.null(files$plots) && is.null(files$report)) return()
  pictures <- pictures_of(x)
  drawings <- vapply(pictures, svg_of, "")
  if (!is.null(files$plots)) {
    dir.create(files$plots, showWarnings = FALSE)
    names <- sub("-$", "", sprintf("%03d-%s", seq_along(pictures), names(pictures)))
    Map(write_text, drawings, file.path(files$plots, paste0(names, ".svg", recycle0 = TRUE)))
  }
  if (!is.null(files$report)) write_text(page_of(x, pictures, drawings), files$report)
}

# Whole or not at all.
write_text <- function(text, path) {
  path <- resolved(path)
  # A device or a pipe has no size, and must not be replaced.
  if (isTRUE(file.size(path) == 0)) return(writeBin(charToRaw(text), path))
  temporary <- tempfile(".nestim", dirname(path))
  on.exit(unlink(temporary))
  writeBin(charToRaw(text), temporary)
  if (file.exists(path)) Sys.chmod(temporary, file.mode(path), use_umask = FALSE)
  if (file.size(temporary) != nchar(text, "bytes") || !file.rename(temporary, path)) {
    refuse(path, "the file cannot be written", "See whether the disk is full.")
  }
}

svg_of <- function(picture) {
  path <- tempfile(fileext = ".svg")
  on.exit(unlink(path))
  size <- natural_size(picture) + c(0, 0.6)
  active <- grDevices::dev.cur()
  grDevices::svg(path, size[1], size[2])
  tryCatch(draw_picture(picture), finally = {
    grDevices::dev.off()
    if (active > 1) grDevices::dev.set(active)
  })
  paste(readLines(path, encoding = "UTF-8"), collapse = "\n")
}

page_of <- function(x, pictures, drawings) {
  escaped <- function(text) gsub("<", "&lt;", gsub("&", "&amp;", text, fixed = TRUE), fixed = TRUE)
  # Each is an image of its own, since R's drawings share the names of their glyphs.
  images <- gsub("\n", "", gsub("\"", "'", gsub("#", "%23", gsub("%", "%25", drawings))))
  figures <- sprintf(paste0("<figure><img alt=\"\" src=\"data:image/svg+xml,%s\">",
                            "<figcaption>%s</figcaption></figure>"),
                     escaped(images), escaped(vapply(pictures, `[[`, "", "caption")))
  paste(c("<!DOCTYPE html><meta charset=\"utf-8\"><title>nestim</title>", text_in(x, "html"),
          figures, ""), collapse = "\n")
}
