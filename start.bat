@echo off
rem A double click opens the workbench on Windows. A folder may be dropped on this file.
set "python=py -3"
%python% -c "" >nul 2>nul || set "python=python"
%python% -c "" >nul 2>nul || goto missing
%python% "%~dp0scripts\start.py" %*
exit /b

:missing
echo Install Python from https://www.python.org/downloads/ and start again.
pause
exit /b 2
