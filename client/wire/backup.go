package wire

// MediaTypeBackup is the media type of a backup.
const MediaTypeBackup = "application/vnd.ringlet.backup"
