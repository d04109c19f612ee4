# Installs this release of echo-loop into %LOCALAPPDATA%\Programs\echo-loop, or into ECHO_LOOP_INSTALL_DIR.
$ErrorActionPreference = 'Stop'
# The progress bar makes Windows PowerShell's downloads many times slower.
$ProgressPreference = 'SilentlyContinue'

$release = if ($env:ECHO_LOOP_RELEASE_URL) { $env:ECHO_LOOP_RELEASE_URL } else { '@RELEASE@' }
$folder = if ($env:ECHO_LOOP_INSTALL_DIR) { $env:ECHO_LOOP_INSTALL_DIR } else { "$env:LOCALAPPDATA\Programs\echo-loop" }
$work = (New-Item -ItemType Directory (Join-Path $env:TEMP (New-Guid))).FullName

try {
    Invoke-WebRequest -UseBasicParsing "$release/SHA256SUMS" -OutFile "$work\SHA256SUMS"
    $line = Get-Content "$work\SHA256SUMS" | Where-Object { $_ -like '*-x86_64-pc-windows-msvc.tar.gz' }
    if (-not $line) { throw 'This release has no build for Windows.' }
    $sum, $archive = $line -split '[ *]+'
    Invoke-WebRequest -UseBasicParsing "$release/$archive" -OutFile "$work\$archive"
    if ((Get-FileHash "$work\$archive").Hash -ne $sum) { throw "$archive does not match its checksum. Run this again." }

    & "$env:SystemRoot\System32\tar.exe" -xzf "$work\$archive" -C $work --strip-components 1
    New-Item -ItemType Directory -Force $folder | Out-Null
    # Windows lets a running program be renamed, but not overwritten.
    if (Test-Path "$folder\echo-loop.exe") { Move-Item -Force "$folder\echo-loop.exe" "$folder\echo-loop.old" }
    Copy-Item "$work\echo-loop.exe" $folder
    Write-Output "Installed $folder\echo-loop.exe. Add that folder to your PATH to run it by name."
} finally {
    Remove-Item -Recurse -Force $work
}
