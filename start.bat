@echo off
rem A double click opens the workbench on Windows. A folder may be dropped on this file.
setlocal
set "python=py -3"
%python% --version >nul 2>nul
if errorlevel 1 set "python=python"
%python% --version >nul 2>nul
if errorlevel 1 goto missing
%python% "%~dp0scripts\start.py" %*
exit /b %errorlevel%

:missing
echo Install Python from https://www.python.org/downloads/ and start again.
pause
exit /b 2
